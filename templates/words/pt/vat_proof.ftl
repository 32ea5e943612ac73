# The check of a buyer's EU VAT id.
reason-vat_id_invalid-title = Número de IVA inválido no VIES
reason-vat_id_invalid = { $why ->
    [stripe] A Stripe não validou o número de IVA do cliente, e não foi possível voltar a consultar o VIES.
    [malformed] O VIES não reconhece o número do cliente como número de IVA.
   *[vies] O VIES diz que o número de IVA do cliente não é válido.
    } A autoliquidação noutro Estado-Membro depende dele.
reason-vat_id_invalid-advice = Corrija o número, ou edite as linhas para que o preço inclua IVA. Se o cliente entretanto se registou, tente de novo: o VIES volta a ser consultado.
fix-vouch-title = Manter a autoliquidação
fix-vouch-about = Só com outra prova de que o cliente é sujeito passivo. Se não for, o IVA é devido pela empresa. Nos bens (M16), o número tem de estar válido no VIES.
fix-vouch-evidence = Prova de que dispõe
vat-check-title = Validação do número de IVA
vat-check-result = Resultado
vat-check-valid = Válido
vat-check-invalid = Inválido
vat-check-malformed = Não é um número de IVA
vat-check-unknown = Sem resposta do VIES
vat-check-by-stripe = validação da Stripe
vat-check-by-vies = VIES
vat-check-consultation = Número de consulta
vat-check-no-consultation = O VIES só o dá quando é consultado com o NIF da empresa.
vat-check-evidence = Outra prova
vat-check-open = O VIES vai ser consultado de novo.
timeline-vat_id_checked = { $checker ->
    [stripe] A Stripe
   *[vies] O VIES
    } { $validity ->
    [valid] confirmou o número de IVA do cliente
   *[other] não aceitou o número de IVA do cliente
    }{ $consultation ->
    [none] {"."}
   *[other] , na consulta { $consultation }.
    }
finding-vat_id_invalid-title = Autoliquidação com número de IVA inválido
finding-vat_id_invalid = O VIES não respondeu quando o documento desta venda foi criado, e diz agora que o número de IVA do cliente não é válido.
finding-vat_id_invalid-advice = Peça ao cliente um número válido e substitua o documento. Sem ele, o IVA pode ser devido pela empresa; registe o que fez.
finding-vat_id_unchecked-title = Número de IVA por confirmar
finding-vat_id_unchecked = O VIES recusou responder sobre o número de IVA deste cliente, ou não respondeu durante sete dias. Não volta a ser consultado.
finding-vat_id_unchecked-advice = Valide o número no site do VIES e registe aqui o número de consulta.
finding-vies_requester_refused-title = O VIES não aceita o NIF da empresa
finding-vies_requester_refused = Os números de IVA dos clientes continuam a ser validados, mas sem número de consulta que o comprove.
finding-vies_requester_refused-advice = Confirme o NIF da empresa, e que está registada na AT para operações intracomunitárias.
finding-vies_blocked-title = O VIES bloqueou este servidor
finding-vies_blocked = As vendas com autoliquidação estão a ser emitidas sem essa validação. É feita nova tentativa uma vez por dia.
finding-vies_blocked-advice = Peça a quem gere o servidor que contacte o apoio do VIES, com o endereço IP do servidor.
