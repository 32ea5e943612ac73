details = Pormenores
filter-none = Nada corresponde a estes filtros.
preview-edit = Voltar atrás
error-blank-form = Limpar o formulário e recomeçar
form-unsaved = O que escreveu noutra parte desta página não será guardado. Continuar mesmo assim?
refusal-button_missing = Nada foi feito. Carregue no botão do que pretende fazer.
refusal-typed_elsewhere = Nada foi feito: preencheu este campo, e esse botão iria ignorá-lo. Use o botão do próprio campo, ou limpe o campo.
notice-left = { $count ->
    [one] 1 tinha mudado entretanto, pelo que a sua alteração não lhe foi aplicada.
   *[other] { $count } tinham mudado entretanto, pelo que a sua alteração não lhes foi aplicada.
    }
outcome-issued = { $count ->
    [one] Emitida a { $detail }.
   *[other] Emitidas { $count } vendas.
    }
outcome-credited = { $count ->
    [one] Emitida a { $detail }.
   *[other] { $count } reembolsos têm a sua nota de crédito.
    }
outcome-linked = { $count ->
    [one] Associada a { $detail }.
   *[other] Foram associadas { $count } vendas.
    }
outcome-excluded = { $count ->
    [one] A venda foi excluída. Pode desfazer na página da venda.
   *[other] Foram excluídas { $count } vendas. Pode desfazer na página de cada uma.
    }
outcome-dismissed = { $count ->
    [one] A nota de crédito foi dispensada.
   *[other] Foram dispensadas { $count } notas de crédito.
    }
outcome-draft = { $count ->
    [one] O documento está em rascunho. Falta finalizá-lo no programa de faturação.
   *[other] { $count } documentos estão em rascunho. Falta finalizá-los no programa de faturação.
    }
outcome-following_up = { $count ->
    [one] Emitida a { $detail }. O recibo ou o e-mail ainda está à espera.
   *[other] Emitidas { $count } vendas. Os recibos ou os e-mails ainda estão à espera.
    }
outcome-waiting = { $count ->
    [one] O documento ainda não foi emitido: está à espera.
   *[other] { $count } documentos ainda não foram emitidos: estão à espera.
    } { $detail }
outcome-awaits_deletion = { $count ->
    [one] Pedido aceite. Produz efeito quando o programa de faturação apagar o rascunho.
   *[other] Pedido aceite para { $count } vendas. Produz efeito quando o programa de faturação apagar os rascunhos.
    }
outcome-issued_instead = { $count ->
    [one] O seu pedido chegou tarde e não foi aplicado: foi emitida a { $detail }.
   *[other] O seu pedido chegou tarde para { $count } vendas, que foram emitidas.
    }
outcome-skipped = { $count ->
    [one] A venda fica sem documento: { $detail }.
   *[other] { $count } vendas ficam sem documento. A página de cada uma diz porquê.
    }
outcome-stopped = { $count ->
    [one] Parou e voltou aos pendentes: { $detail }.
   *[other] { $count } pararam e voltaram aos pendentes.
    }
ask-reset = Repor a palavra-passe desta pessoa?
ask-reset-effect = A palavra-passe, a verificação em dois passos e as sessões terminam de imediato. Só volta a entrar com a ligação que vai receber a seguir.
ask-reset-yes = Repor a palavra-passe
ask-drop_old = Remover os segredos anteriores do webhook?
ask-drop_old-effect = As entregas assinadas com eles passam a ser recusadas. Não podem ser vistos nem repostos aqui.
ask-drop_old-yes = Remover
ask-drop_newest = Remover o segredo mais recente do webhook?
ask-drop_newest-effect = As entregas assinadas com ele passam a ser recusadas. Não pode ser visto nem reposto aqui.
ask-drop_newest-yes = Remover
ask-end_exclusion = Remover esta exclusão?
ask-end_exclusion-effect = Estas vendas passam a ser faturadas, pelo que mais nada as pode faturar. As que foram excluídas vão para os pendentes.
ask-end_exclusion-yes = Remover a exclusão
actor-cli = Linha de comandos
actor-stranger = Endereço desconhecido
audit-person = Quem
audit-anyone = Qualquer pessoa
audit-anything = Tudo
audit-from = Desde
audit-to = Até
audit-sign_in_failed = Tentativa de entrada falhada
audit-recovery_codes_made = Criou novos códigos de recuperação
audit-recovery_code_used = Usou um código de recuperação
audit-draft_checked = Pediu a verificação de um rascunho
tab-changes = Alterações
changes-about = Quem alterou cada definição, e de quê para quê. As chaves e as palavras-passe não são mostradas.
changes-before = Antes: { $setting }
changes-after = Agora: { $setting }
changes-owner = Resumo mensal para
mail-failing = Não funciona
